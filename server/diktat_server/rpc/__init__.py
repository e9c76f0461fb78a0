"""The transport-independent request pipeline.

`endpoint` records a call's metrics. `admission` identifies the caller and converts exceptions to
RPC errors. Handlers use `auth` to resolve the match and the caller's seat, and `validation` to
check fields.
"""
