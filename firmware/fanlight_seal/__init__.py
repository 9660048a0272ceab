"""Seals a door's data and secrets with fscrypt, and opens them at boot with a key from Clevis or a USB stick.

It runs as root on the system's Python, since the release that knows where the venv is lies behind the seal.
"""
