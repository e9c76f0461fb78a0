"""Internal: two small networks trained by self-play (`make train-bots`), valid for any pack.

`value_network` estimates win probabilities from `position_features`, which include hidden state.
`policy` ranks a seat's `candidates` from `view_features` and `move_features`, which do not.
"""
