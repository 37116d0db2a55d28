@echo off
title calib
if not exist "%~dp0python\python.exe" goto zipped
echo calib is starting, and will open in your browser. Leave this window open while you work.
"%~dp0python\python.exe" -X utf8 "%~dp0python\start_calib.py"
rem A crash gives a negative status, which "if errorlevel 1" would miss.
if not %errorlevel% == 0 pause
exit /b

:zipped
echo calib is still inside its zip file.
echo Right-click calib-windows.zip and choose Extract All. Then open Start calib in the new folder.
pause
