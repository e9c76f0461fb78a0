"""Rate limiting: `token_buckets` is the mechanism, and `rate_limiter` the policy for calls."""
