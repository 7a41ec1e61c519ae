#!/bin/sh
# Starts the service on JDK 8.
LOG_DIR=${LOG_DIR:-.}
YOUNG=$((16 * 2))

JAVA_OPTS="-server -d64 -Xms128m -Xmx128m -Xmn${YOUNG}m"
JAVA_OPTS="$JAVA_OPTS -XX:+UseConcMarkSweepGC -XX:+UseParNewGC \
  -XX:CMSInitiatingOccupancyFraction=75 \
  -XX:+UseCMSInitiatingOccupancyOnly"
JAVA_OPTS="$JAVA_OPTS -XX:+AggressiveOpts -XX:+UseBiasedLocking" # from an old benchmark

if [ "$GC_LOG" != off ]; then
  JAVA_OPTS="$JAVA_OPTS -Xloggc:$LOG_DIR/gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps"
  JAVA_OPTS="$JAVA_OPTS -XX:+UseGCLogFileRotation -XX:NumberOfGCLogFiles=${GC_FILES:-5} -XX:GCLogFileSize=10M"
fi

exec "$JAVA" $JAVA_OPTS -cp "$CLASSES" Noop
