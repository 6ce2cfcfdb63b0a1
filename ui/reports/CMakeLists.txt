tidemark_layer(reports USES bench plots)
tidemark_optimise_lightly(tidemark_reports)
