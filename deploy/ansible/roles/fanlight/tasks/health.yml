---
- name: The service is healthy
  ansible.builtin.uri:
    url: "{{ fanlight_health_url }}"
    validate_certs: false  # asked from the host itself, under an address that the certificate need not name
    use_proxy: false
    return_content: true
  register: fanlight_health
  until: fanlight_health.status == 200
  retries: "{{ fanlight_health_seconds | int // 3 }}"
  delay: 3
  check_mode: false
