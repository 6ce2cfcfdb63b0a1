tidemark_layer(models USES pipeline)
