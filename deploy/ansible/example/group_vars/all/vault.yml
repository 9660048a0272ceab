---
# Encrypt this file with `ansible-vault encrypt`, then fill it in with `ansible-vault edit`.
# Keep `!unsafe`: it stops Ansible from reading braces in a password as a template.
vault_admin_password: !unsafe ""
