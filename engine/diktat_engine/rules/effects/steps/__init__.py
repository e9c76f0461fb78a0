"""The kinds of step. Each class defines its pack keys, text, rule and valuation."""
