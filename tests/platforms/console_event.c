/* console_event PID EVENT: gives a process a console event as Windows does, on a new thread.
 * Wine's own console never sends the one for a closed window. */
#include <stdlib.h>
#include <windows.h>

int main(int count, char **words) {
    if (count != 3) return 2;
    HANDLE process = OpenProcess(PROCESS_ALL_ACCESS, FALSE, strtoul(words[1], NULL, 10));
    void *routine = GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine");
    void *event = (void *)strtoull(words[2], NULL, 10);
    return !(process && routine && CreateRemoteThread(process, NULL, 0, routine, event, 0, NULL));
}
