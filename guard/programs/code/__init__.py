"""What data cannot describe. An entry names one of these functions as `module.function`."""
