---
# Required, with no default:
#   fanlight_expressions: true or false
#   fanlight_admin_password: the hub's first admin's, from Vault

# The first admin of each host's page.
fanlight_admin_name: admin

# Any of docs/settings.md, as a mapping. `door_settings` and `hub_settings` are laid over it.
fanlight_settings: {}

# A certificate chain for the page and its key, as PEM text. Without them, each host signs its own.
fanlight_certificate: ""
fanlight_key: ""

# How long a new release may take to become healthy, and how long it must then stay so.
fanlight_health_seconds: 120
fanlight_trial_seconds: 20

# The checkout to roll out.
fanlight_checkout: "{{ (playbook_dir ~ '/../..') | realpath }}"
