---
# Any of docs/settings.md, laid over fanlight_settings.
hub_settings: {}

# Set this in the inventory, not under hub_settings, so that the doors learn of it.
hub_port: 8471
