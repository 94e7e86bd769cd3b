"""What is in the table?"""

from bayeslens.dashboard import show, workspace

table = workspace.current().table()
show.heading("What is in the table?", table.name)
show.table(table.frame.head(100), "preview", hide_index=True)
