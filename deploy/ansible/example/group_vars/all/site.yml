---
# The user that you set in Raspberry Pi Imager.
ansible_user: pi

# Say true or false; nothing is installed until you do. A college or employer in the EU must say false.
fanlight_expressions:

# For the hub's page. It is never put on a door.
fanlight_admin_password: "{{ vault_admin_password }}"
