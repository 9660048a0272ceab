---
- name: List the releases and venvs
  ansible.builtin.find:
    paths: [/opt/fanlight/releases, /opt/fanlight/venvs]
    file_type: directory
  register: fanlight_folders

- name: Find the venvs in use
  ansible.builtin.command: realpath --canonicalize-missing /opt/fanlight/current/venv /opt/fanlight/good/venv
  register: fanlight_used
  changed_when: false
  check_mode: false

- name: Older releases make room
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: >-
    {{ fanlight_folders.files | map(attribute='path')
       | difference([fanlight_current, fanlight_good, fanlight_release, fanlight_venv] + fanlight_used.stdout_lines) }}

- name: Look for a finished venv
  ansible.builtin.stat:
    path: "{{ fanlight_venv }}/finished"
  register: fanlight_finished

- name: Make the venv
  when: not fanlight_finished.stat.exists
  block:
    - name: The venv is empty, and sees apt's NumPy and picamera2
      ansible.builtin.shell: umask 022 && python3 -m venv --clear --system-site-packages {{ fanlight_venv | quote }}
      changed_when: true

    - name: The wheel and the locks are on the host
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ fanlight_venv }}/"
        mode: "0644"
      loop: "{{ [fanlight_wheel.path] + fanlight_locks }}"

    # Synced before it is marked, so that a power cut cannot leave a finished venv of empty files.
    - name: The locked dependencies and the wheel are installed
      ansible.builtin.shell:
        cmd: |
          set -e
          umask 022
          bin/pip install --no-deps --only-binary :all: --require-hashes -r {{ fanlight_locks | map('basename') | join(' -r ') }}
          bin/pip install --no-deps --no-index {{ fanlight_wheel.path | basename | quote }}
          sync --file-system .
          touch finished
        chdir: "{{ fanlight_venv }}"
        creates: finished
      environment:
        PIP_NO_CACHE_DIR: "1"
        PIP_QUIET: "1"
        # On Trixie /tmp is in memory, and the wheels do not fit in a Zero's.
        TMPDIR: /var/tmp

- name: The release has a folder
  ansible.builtin.file:
    path: "{{ fanlight_release }}/fanlight-.service.d"
    state: directory
    mode: "0755"

- name: The release has its venv
  ansible.builtin.file:
    src: "{{ fanlight_venv }}"
    dest: "{{ fanlight_release }}/venv"
    state: link
    follow: false

- name: The release has its units
  ansible.builtin.copy:
    src: "{{ fanlight_firmware }}/systemd/{{ item }}"
    dest: "{{ fanlight_release }}/{{ item }}"
    mode: "0644"
  loop: "{{ fanlight_units }}"

- name: The release has its settings and certificate
  ansible.builtin.copy:
    content: "{{ fanlight_release_files[item] }}"
    dest: "{{ fanlight_release }}/{{ item }}"
    group: fanlight
    mode: "0640"
  loop: "{{ fanlight_release_files | dict2items | selectattr('value') | map(attribute='key') }}"
  # In memory: on its way the file would otherwise lie in the SSH user's home folder, which is not sealed.
  vars:
    ansible_remote_tmp: /dev/shm
  no_log: true

# On empty data, and without the hub's database, which this would migrate before it is backed up.
- name: The release accepts its settings
  ansible.builtin.shell: |
    empty=$(mktemp --directory --tmpdir=/dev/shm) && trap 'rm -r "$empty"' EXIT
    sed '/^hub\.database = /d' {{ fanlight_release }}/settings.toml > "$empty/settings.toml"
    {{ fanlight_release }}/venv/bin/fanlight people list --data "$empty" --settings "$empty/settings.toml"
  changed_when: false
