---
# A file that holds the secret already is left alone, so it may be encrypted with ansible-vault.
- name: Keep a door's secret on this machine
  when: lookup('file', door_secret_file, errors='ignore') != door_secret
  delegate_to: localhost
  vars:
    ansible_become: false
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
  block:
    - name: The folder of secrets exists
      ansible.builtin.file:
        path: "{{ door_secrets_folder }}"
        state: directory
        mode: "0700"

    - name: The secret is in its file, beside that of any earlier card
      ansible.builtin.copy:
        content: "{{ door_secret }}\n"
        dest: "{{ door_secret_file }}"
        mode: "0600"
        backup: true
      no_log: true
