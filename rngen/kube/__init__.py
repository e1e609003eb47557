"""Kubernetes itself: quantities, selectors, objects, schemas and the HPA controller."""
