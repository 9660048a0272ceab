"""The upstream of many doors."""
