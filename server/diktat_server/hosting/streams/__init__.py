"""Delivery of match updates to viewers, by subscription or long poll."""
