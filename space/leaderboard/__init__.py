"""The leaderboard: records on disk, a worker that scores them, and the pages that show them."""
