tidemark_layer(settings USES analysis outputs)
