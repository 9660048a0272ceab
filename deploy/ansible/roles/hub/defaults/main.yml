---
# Any of docs/settings.md, laid over fanlight_settings.
hub_settings: {}

# A postgresql:// URL, from Vault, for a hub that keeps its data there.
hub_database: ""

# Set these in the inventory, not under hub_settings, so that the doors learn of them.
hub_port: 8471
hub_tang_port: 8472
