tidemark_layer(models USES bench)
