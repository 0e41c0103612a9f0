pytest_plugins = ["tests.gl"]
