# yaml-language-server: $schema=../../schemas/interlock.schema.json
# Every tool here is a script, so there is no backend to name.
lock_timeout: 10m
