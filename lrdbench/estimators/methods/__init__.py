"""The built-in estimators, a module a family. Each registers where it is defined."""
