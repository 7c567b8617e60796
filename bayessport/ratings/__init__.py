"""Team ratings: Bradley-Terry models, the routes that fit them, and prediction."""
