---
- name: The folders for the seal's files exist
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/fanlight, /etc/sudoers.d, /etc/systemd/system/fanlight-door.service.d, /usr/local/lib/fanlight/fanlight_seal]

- name: The package that seals and opens the card is installed
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: /usr/local/lib/fanlight/fanlight_seal/
    mode: "0644"
  with_fileglob: "{{ fanlight_firmware }}/fanlight_seal/*.py"

# The `fanlight` command among them, since an older one would write to data that is being sealed.
- name: Its commands and units are installed, and sudo logs no names
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/{{ item.file }}"
    dest: "{{ item.to }}"
    mode: "{{ item.mode }}"
  loop:
    - {file: fanlight, to: /usr/local/bin/, mode: "0755"}
    - {file: fanlight-seal, to: /usr/local/sbin/, mode: "0755"}
    - {file: sudoers, to: /etc/sudoers.d/fanlight, mode: "0440"}
    - {file: systemd/unseal-fanlight.service, to: /etc/systemd/system/, mode: "0644"}
    - {file: systemd/fanlight-door.service.d/sealed.conf, to: /etc/systemd/system/fanlight-door.service.d/, mode: "0644"}
  loop_control:
    label: "{{ item.file }}"
