; The Windows installer. installer.py runs this, and writes the lists of files and suffixes that LISTS names.
; It installs for one user, so it needs no administrator. It removes only the files that it installed, each by its
; name, and a folder only if that leaves it empty: no case is ever touched, wherever it lies.

Target ${TARGET}
!include LogicLib.nsh
!include MUI2.nsh
!include "${LISTS}"

!define WINDOW "grainscope-window.exe"
!define CLASSES "Software\Classes"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Grainscope"
!define OPEN '"$INSTDIR\${WINDOW}" window "%1"'

Name "Grainscope ${VERSION}"
OutFile "${OUT}"
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\Grainscope"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText " "

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Grainscope will be installed for you alone, and needs no administrator. Choose an empty folder, or the one that holds an earlier version."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TEXT "Grainscope is in the Start menu, and under $\"Open with$\" for photos.$\r$\n$\r$\nTo validate this installation, choose Help > Run self-test."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "The program will be removed. Your cases, reports and settings will stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse reason
    MessageBox MB_OK|MB_ICONSTOP "${reason}" /SD IDOK
    SetErrorLevel 2
    Abort "${reason}"
!macroend

; A running program cannot be opened for writing.
!macro RequireClosed program
    ${If} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${If} ${Errors}
            !insertmacro Refuse "Grainscope is running. Close it, and try again."
        ${EndIf}
        FileClose $0
    ${EndIf}
!macroend

!macro Offer suffix
    WriteRegStr HKCU "${CLASSES}\${suffix}\OpenWithProgids" "Grainscope.File" ""
!macroend

!macro Withdraw suffix
    DeleteRegValue HKCU "${CLASSES}\${suffix}\OpenWithProgids" "Grainscope.File"
!macroend

!macro Announce
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

; The folder must be new, empty, or the one where Grainscope was last installed. If not, $1 is left set.
Function CheckFolder
    StrCpy $1 ""
    ReadRegStr $2 HKCU "${ENTRY}" InstallLocation
    ${If} $2 != $INSTDIR
        FindFirst $0 $1 "$INSTDIR\*"
        ${DoWhile} $1 != ""
            ${If} $1 != "."
            ${AndIf} $1 != ".."
                ${Break}
            ${EndIf}
            FindNext $0 $1
        ${Loop}
        FindClose $0
    ${EndIf}
FunctionEnd

Function .onVerifyInstDir
    Call CheckFolder
    ${If} $1 != ""
        Abort
    ${EndIf}
FunctionEnd

Section
    Call CheckFolder
    ${If} $1 != ""
        !insertmacro Refuse "$INSTDIR holds other files. Choose an empty folder."
    ${EndIf}

    ReadRegStr $2 HKCU "${ENTRY}" InstallLocation
    ${If} $2 != ""
    ${AndIf} ${FileExists} "$2\uninstall.exe"
        !insertmacro RequireClosed "$2\grainscope.exe"
        !insertmacro RequireClosed "$2\${WINDOW}"
        DetailPrint "Removing the earlier version"
        ExecWait '"$2\uninstall.exe" /S _?=$2'
        Delete "$2\uninstall.exe"
        RMDir $2
    ${EndIf}

    ; First, so that an installation that is cut short can be removed or repeated.
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\uninstall.exe"
    WriteRegStr HKCU "${ENTRY}" DisplayName "Grainscope"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1

    !insertmacro AddFiles

    SetOutPath $DOCUMENTS ; Where the shortcut starts it, and so where its dialogs first look.
    CreateShortcut "$SMPROGRAMS\Grainscope.lnk" "$INSTDIR\${WINDOW}"
    ; Offered beside the user's own programs, and made the default for nothing. A case is a folder.
    WriteRegStr HKCU "${CLASSES}\Grainscope.File\shell\open" FriendlyAppName "Grainscope"
    WriteRegStr HKCU "${CLASSES}\Grainscope.File\shell\open\command" "" '${OPEN}'
    WriteRegStr HKCU "${CLASSES}\Applications\${WINDOW}" FriendlyAppName "Grainscope"
    WriteRegStr HKCU "${CLASSES}\Applications\${WINDOW}\shell\open\command" "" '${OPEN}'
    WriteRegStr HKCU "${CLASSES}\Directory\shell\Grainscope" "" "Open with Grainscope"
    WriteRegStr HKCU "${CLASSES}\Directory\shell\Grainscope" Icon "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${CLASSES}\Directory\shell\Grainscope\command" "" '${OPEN}'
    !insertmacro ForEachSuffix Offer
    !insertmacro Announce
SectionEnd

Section Uninstall
    !insertmacro RequireClosed "$INSTDIR\grainscope.exe"
    !insertmacro RequireClosed "$INSTDIR\${WINDOW}"
    !insertmacro RemoveFiles
    Delete "$INSTDIR\uninstall.exe"
    RMDir $INSTDIR

    Delete "$SMPROGRAMS\Grainscope.lnk"
    !insertmacro ForEachSuffix Withdraw
    DeleteRegKey HKCU "${CLASSES}\Grainscope.File"
    DeleteRegKey HKCU "${CLASSES}\Applications\${WINDOW}"
    DeleteRegKey HKCU "${CLASSES}\Directory\shell\Grainscope"
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro Announce
SectionEnd
