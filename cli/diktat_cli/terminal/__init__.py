"""The terminal client behind `diktat play`."""
