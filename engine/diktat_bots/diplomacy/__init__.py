"""Internal modules of the `diplomat` bot.

`memory` collects opponent statistics, `determinization` samples hidden state from them, and
`planning` runs rollouts in the samples. `trade_evaluation` scores a trade, and `negotiation`
searches for one.
"""
