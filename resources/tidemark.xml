<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-tidemark-recording">
    <comment>Tidemark recording</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="tidemark"/>
    <glob pattern="*.tidemark"/>
  </mime-type>
  <mime-type type="application/x-tidemark-workspace">
    <comment>Tidemark workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="tidemark"/>
    <glob pattern="*.tidemark-workspace"/>
  </mime-type>
</mime-info>
