from recruit.admin import crowds, graphs, imports, people, pools

__all__ = ["crowds", "graphs", "imports", "people", "pools"]
