---
- name: The failed release stops
  ansible.builtin.systemd_service:
    name: "{{ fanlight_service }}"
    state: stopped

- name: Give the good release data that it can read
  environment:
    FANLIGHT_RELEASE: "{{ fanlight_good }}"
  block:
    - name: Ask whether it can read the data as it is
      ansible.builtin.command: fanlight accounts list
      register: fanlight_reading
      changed_when: false
      failed_when: false

    - name: The backup takes the place of the migrated database, but hits, erasures and revoked tokens stay
      ansible.builtin.command: fanlight restore {{ fanlight_backup }} --json
      register: fanlight_restored
      when: fanlight_reading.rc != 0
      changed_when: true

    - name: The migrated database is gone, unless it holds hits that could not be read
      ansible.builtin.file:
        path: "{{ (fanlight_restored.stdout | from_json).set_aside }}"
        state: absent
      when:
        - fanlight_reading.rc != 0
        - (fanlight_restored.stdout | from_json).kept_hits

    - name: The backup is gone
      ansible.builtin.file:
        path: "{{ fanlight_backup }}"
        state: absent
  always:
    - name: The good release runs again
      ansible.builtin.include_tasks: activate.yml
      vars:
        fanlight_wanted: "{{ fanlight_good }}"
        fanlight_restart: true

- name: Wait for its health
  ansible.builtin.import_tasks: health.yml
