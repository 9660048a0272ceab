---
- name: Reboot the door
  ansible.builtin.reboot:
