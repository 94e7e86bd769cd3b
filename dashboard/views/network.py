from bayeslens.dashboard import progress, show, workspace

comparison, standing = workspace.current().compare(["nb", "hc"])
progress.follow(standing)
if comparison.runs:
    show.table(comparison.leaderboard, "leaderboard")
