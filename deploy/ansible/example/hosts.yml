---
# Leave out `hubs` for doors that stand alone, and set `door_seal` to stick or none for them.
hubs:
  hosts:
    hub:
      ansible_host: fanlight-hub.example.edu

doors:
  hosts:
    main-gate:
      ansible_host: main-gate.example.edu
    library:
      ansible_host: library-door.example.edu
      door_groups: [staff, students]
      door_camera_profiles: [wide, dim]
      door_settings:
        camera: {rotation: 180}
        led: {pin: 17}
