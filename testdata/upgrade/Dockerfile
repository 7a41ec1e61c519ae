FROM eclipse-temurin:8-jre
COPY app.jar /app.jar
ENTRYPOINT ["java", \
  "-XX:+UnlockExperimentalVMOptions", \
  "-XX:+UseCGroupMemoryLimitForHeap", \
  "-XX:MaxRAMFraction=2", "-Xverify:none", \
  "-XX:+PrintGCDetails", "-Xloggc:gc.log", \
  "-jar", "/app.jar"]
