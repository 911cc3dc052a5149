"""Request and response models. Attributes are snake_case, and camelCase on the wire."""
