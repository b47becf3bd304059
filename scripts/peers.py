"""What the scripts that run other programs share."""

import functools
import os
import sys
from pathlib import Path
from typing import Any


@functools.cache
def spark_session() -> Any:  # noqa: ANN401
    """A quiet Spark on one core, which listens on loopback only."""
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    bundled_java = Path(sys.prefix, "lib/jvm")
    if bundled_java.exists():
        os.environ["JAVA_HOME"] = str(bundled_java)
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.codegen.wholeStage": "false",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
