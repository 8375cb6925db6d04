"""The exact engine: one row's question as a mixed-integer linear program, solved by HiGHS."""
