"""Plain functions from results to plotly figures."""
