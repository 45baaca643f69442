# 改动涉及以下路径时，还需该路径的负责人批准。
sensitive_paths: "{{ sensitive_paths }}"
