"""From a YAML file to results: configs, collections, systems and the cache."""
