# An invoice from anyone else is held for the controller.
suppliers: "{{ suppliers }}"
