from recruit.admin import crowds, graphs, imports, people, pools
