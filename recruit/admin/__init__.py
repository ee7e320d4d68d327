from recruit.admin import crowds, imports, people, pools

__all__ = ["crowds", "imports", "people", "pools"]
