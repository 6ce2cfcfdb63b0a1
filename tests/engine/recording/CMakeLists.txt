tidemark_test(replay_test tidemark_pipeline)
tidemark_test(bad_disk_test tidemark_pipeline SQLite::SQLite3)
