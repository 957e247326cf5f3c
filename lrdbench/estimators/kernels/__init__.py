"""The numerical work that only estimators need."""
