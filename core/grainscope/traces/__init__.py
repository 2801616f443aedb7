"""Measurements that several tests share."""
