# A change below one of these needs its owner's approval as well.
sensitive_paths: "{{ sensitive_paths }}"
