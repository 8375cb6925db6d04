"""Results as people read them: sentences, Plotly figures and HTML reports."""
