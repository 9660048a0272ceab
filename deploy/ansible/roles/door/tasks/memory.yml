---
- name: Bookworm's swap file is no longer used
  ansible.builtin.apt:
    name: dphys-swapfile
    state: absent
    purge: true
    lock_timeout: 600
  notify: Reboot the door

- name: Compressed memory takes its place
  ansible.builtin.apt:
    name: systemd-zram-generator
    install_recommends: false
    lock_timeout: 600
  notify: Reboot the door

- name: The folder for rpi-swap's settings exists
  ansible.builtin.file:
    path: /etc/rpi/swap.conf.d
    state: directory
    mode: "0755"

- name: Trixie's rpi-swap writes nothing back to the card
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/swap.conf"
    dest: /etc/rpi/swap.conf.d/90-fanlight.conf
    mode: "0644"
  notify: Reboot the door

- name: No swap that was added by hand is used
  ansible.builtin.replace:
    path: /etc/fstab
    regexp: '^([^#\s]\S*[ \t]+\S+[ \t]+swap[ \t].*)$'
    replace: '# \1'
  notify: Reboot the door

- name: Photos and backups in /tmp stay in memory, as they do on Trixie
  ansible.builtin.lineinfile:
    path: /etc/fstab
    regexp: '^[^#\s]\S*\s+/tmp\s'
    line: tmpfs /tmp tmpfs mode=1777,nosuid,nodev 0 0
  when: ansible_facts.distribution_release == 'bookworm'
  notify: Reboot the door
