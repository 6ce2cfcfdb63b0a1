tidemark_layer(outputs USES sources)
