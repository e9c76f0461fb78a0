"""Trading: `offers`, and the `settlement` of an accepted offer (R18 to R21)."""
